export { outlineService, type ServiceOutline } from './outline-service.js';
