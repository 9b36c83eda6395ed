export { schemaDifference } from './schema-difference.js';
export { createTestApp, type TestApp } from './test-app.js';
export { type GraphqlReply, type TestClient, type TestUser } from './test-client.js';
export { createTestSystem, type TestSystem } from './test-system.js';
