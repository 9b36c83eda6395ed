export const KAFKA_PORT = 19_092;
export const KAFKA_CONTROLLER_PORT = 19_093;
export const POSTGRES_PORT = 15_432;
export const KAFKA_UI_PORT = 18_080;
export const SCHEMA_REGISTRY_PORT = 18_081;
/** Where debuggers look for Node's inspector. */
export const INSPECTOR_PORT = 9229;

/** Each further instance of a service listens this far above the one before. */
export const INSTANCE_PORT_STEP = 100;

/** The ports above 1023 that the Fetch standard blocks, because other protocols use them. */
export const BLOCKED_PORTS = new Set([
  1719, 1720, 1723, 2049, 3659, 4045, 4190, 5060, 5061, 6000, 6566, 6665, 6666, 6667, 6668, 6669,
  6679, 6697, 10_080,
]);
