// What `createTestSystem` needs to run the gateway over the services of a test. Not for other use.
export { AppModule } from './app.module.js';
export { ServiceList } from './services/service-list.js';
