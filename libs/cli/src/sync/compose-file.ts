import { CLUSTER_ID, developmentProperties } from '../stack/kafka-cluster.js';
import { KAFKA_VERSION } from '../stack/kafka-jars.js';
import { databaseName, roleName, urlVariable } from '../workspace/names.js';
import {
  KAFKA_PORT,
  KAFKA_UI_PORT,
  POSTGRES_PORT,
  SCHEMA_REGISTRY_PORT,
} from '../workspace/ports.js';
import { GATEWAY, idOf, type Service } from '../workspace/services.js';
import { GENERATED_NOTICE, SIMULATOR, type Workspace } from '../workspace/workspace.js';

const POSTGRES_IMAGE = 'postgres:18';

export const KAFKA_ENV_FILE = 'docker/kafka.env';

/** Listed under `environment`, these would erase what .env says whenever the shell lacks them. */
export const KAFKA_ENV = `${GENERATED_NOTICE}
# Takes these from your shell into the containers, unless .env sets them.
KAFKA_PREFIX=\${KAFKA_PREFIX:-}
KAFKA_PARTITIONS=\${KAFKA_PARTITIONS:-}
`;

/** The text of docker/compose.yaml. */
export function composeFile({ name, services, hasSimulator }: Workspace): string {
  const containers = [
    kafka(),
    postgres(),
    // `up --wait` takes a container that ends for a failure, unless another waits for that end.
    ...(services.length > 0 ? [databases(services)] : []),
    ...services.map((service) => serviceContainer(name, service)),
    gateway(name, services),
    kafkaUi(),
    schemaRegistry(),
    ...(hasSimulator ? [simulator()] : []),
  ];
  return `${GENERATED_NOTICE}
# Put your own changes in compose.override.yaml, beside this file.
# For development: nothing asks for credentials, so every port is published on 127.0.0.1 only.
name: ${name}

# After the host restarts, the servers come back together with the apps that need them.
x-lasting: &lasting
  restart: unless-stopped

x-app: &app
  <<: *lasting
  init: true
  # Longer than SHUTDOWN_TIMEOUT, the 20 s an app has to finish its jobs and hand over its leases.
  stop_grace_period: 25s
  env_file: &env-files
    - kafka.env
    - path: ../.env
      required: false
  healthcheck:
    test:
      - CMD
      - node
      - --eval
      - >-
        fetch('http://127.0.0.1:' + process.env.PORT + '/health/ready')
        .then((response) => process.exit(response.ok ? 0 : 1))
    interval: 5s
    timeout: 5s
    start_period: 120s

services:
${containers.join('\n\n')}

volumes:
  kafka:
  postgres:
`;
}

function kafka(): string {
  const hostPort = `\${KAFKA_HOST_PORT:-${KAFKA_PORT}}`;
  const properties = Object.entries(developmentProperties(1)).map(
    ([key, value]) => `\n      KAFKA_${key.replaceAll('.', '_').toUpperCase()}: '${value}'`,
  );
  return `  kafka:
    <<: *lasting
    image: apache/kafka:${KAFKA_VERSION}
    ports:
      - 127.0.0.1:${hostPort}:${KAFKA_PORT}
    volumes:
      - kafka:/var/lib/kafka/data
    # One property set here makes the image drop its whole default file, so this list is complete.
    environment:
      CLUSTER_ID: ${CLUSTER_ID}
      KAFKA_NODE_ID: '1'
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: NETWORK
      KAFKA_LISTENERS: NETWORK://:9092,HOST://:${KAFKA_PORT},CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: NETWORK://kafka:9092,HOST://127.0.0.1:${hostPort}
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: NETWORK:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data${properties.join('')}
    stop_grace_period: 30s
    healthcheck:
      test: /opt/kafka/bin/kafka-cluster.sh cluster-id --bootstrap-server kafka:9092
      interval: 10s
      timeout: 30s
      start_period: 120s`;
}

function postgres(): string {
  return `  postgres:
    <<: *lasting
    image: ${POSTGRES_IMAGE}
    command: postgres -c max_connections=400
    shm_size: 256mb
    ports:
      - 127.0.0.1:\${POSTGRES_HOST_PORT:-${POSTGRES_PORT}}:5432
    volumes:
      - postgres:/var/lib/postgresql
    environment:
      POSTGRES_HOST_AUTH_METHOD: trust
    healthcheck:
      # Over TCP: while it sets up a new volume, the image runs a server on its socket only.
      test: pg_isready --host 127.0.0.1 --username postgres
      interval: 2s
      start_period: 60s`;
}

function databases(services: Service[]): string {
  return `  # Runs on every start, unlike the image's init scripts, so a later service gets its database too.
  create-databases:
    image: ${POSTGRES_IMAGE}
    entrypoint: psql --no-psqlrc --set ON_ERROR_STOP=1 --file /create-databases.sql
    volumes:
      - ./create-databases.sql:/create-databases.sql:ro
    environment:
      PGHOST: postgres
      PGUSER: postgres
      DATABASES: '${services.map((it) => databaseName(idOf(it))).join(',')}'
    depends_on:
      postgres:
        condition: service_healthy`;
}

/** A service publishes no port, so that `--scale` can run any number of it. */
function serviceContainer(workspace: string, service: Service): string {
  const id = idOf(service);
  return `${appContainer(workspace, service)}
      DATABASE_URL: postgres://${roleName(id)}@postgres:5432/${databaseName(id)}
      KAFKA_BROKERS: kafka:9092
      KAFKA_CREATE_EXTERNAL_TOPICS: 'true'
      SCHEMA_REGISTRY_URL: http://schema-registry:8081
    depends_on:
      kafka:
        condition: service_healthy
      create-databases:
        condition: service_completed_successfully`;
}

function gateway(workspace: string, services: Service[]): string {
  const urls = services.map(
    ({ name, port }) => `\n      ${urlVariable(name)}: http://${name}:${port}`,
  );
  const waits = services.map(({ name }) => `\n      ${name}:\n        condition: service_healthy`);
  return `${appContainer(workspace, GATEWAY)}${urls.join('')}
    ports:
      - 127.0.0.1:\${GATEWAY_HOST_PORT:-${GATEWAY.port}}:${GATEWAY.port}
    depends_on:${waits.join('') || ' []'}`;
}

/** Ends inside `environment`, for the caller to go on with. */
function appContainer(workspace: string, { name, port }: Service): string {
  return `  ${name}:
    <<: *app
    image: ${workspace}/${name}
    pull_policy: build
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args:
        APP: ${name}
    environment:
      HOST: 0.0.0.0
      PORT: '${port}'
      AUTH_MODE: \${AUTH_MODE:-open}`;
}

function kafkaUi(): string {
  return `  kafka-ui:
    <<: *lasting
    profiles: [kafka-ui]
    image: ghcr.io/kafbat/kafka-ui:v1.5.0
    ports:
      - 127.0.0.1:\${KAFKA_UI_HOST_PORT:-${KAFKA_UI_PORT}}:8080
    environment:
      KAFKA_CLUSTERS_0_NAME: local
      KAFKA_CLUSTERS_0_BOOTSTRAPSERVERS: kafka:9092
    depends_on:
      kafka:
        condition: service_healthy`;
}

/** It keeps its schemas in Kafka, so they last as long as the messages that name them. */
function schemaRegistry(): string {
  return `  schema-registry:
    <<: *lasting
    profiles: [schema-registry]
    image: confluentinc/cp-schema-registry:8.3.0
    ports:
      - 127.0.0.1:\${SCHEMA_REGISTRY_HOST_PORT:-${SCHEMA_REGISTRY_PORT}}:8081
    environment:
      SCHEMA_REGISTRY_HOST_NAME: schema-registry
      SCHEMA_REGISTRY_LISTENERS: http://0.0.0.0:8081
      SCHEMA_REGISTRY_KAFKASTORE_BOOTSTRAP_SERVERS: kafka:9092
      SCHEMA_REGISTRY_KAFKASTORE_TOPIC_REPLICATION_FACTOR: '1'
    depends_on:
      kafka:
        condition: service_healthy`;
}

/** It runs from its source, in the stage of the Dockerfile that has the development dependencies. */
function simulator(): string {
  return `  simulator:
    <<: *lasting
    profiles: [simulator]
    init: true
    build:
      context: ..
      dockerfile: docker/Dockerfile
      target: build
    user: '1000:1000'
    entrypoint: node --import @app/cli/register ${SIMULATOR}
    command: --demo --url http://${GATEWAY.name}:${GATEWAY.port}/graphql
    env_file: *env-files
    environment:
      KAFKA_BROKERS: kafka:9092
    depends_on:
      ${GATEWAY.name}:
        condition: service_healthy`;
}
