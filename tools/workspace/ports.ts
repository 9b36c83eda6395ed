export const KAFKA_PORT = 19_092;
export const KAFKA_CONTROLLER_PORT = 19_093;
export const POSTGRES_PORT = 15_432;
export const KAFKA_UI_PORT = 18_080;
export const SCHEMA_REGISTRY_PORT = 18_081;
/** Where debuggers look for Node's inspector. */
export const INSPECTOR_PORT = 9229;

/** Each further instance of a service listens this far above the one before. */
export const INSTANCE_PORT_STEP = 100;
