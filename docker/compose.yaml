# Written from services.json by `npm run waybill -- sync`.
# Put your own changes in compose.override.yaml, beside this file.
# For development: nothing asks for credentials, so every port is published on 127.0.0.1 only.
name: waybill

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
  kafka:
    <<: *lasting
    image: apache/kafka:4.4.0
    ports:
      - 127.0.0.1:${KAFKA_HOST_PORT:-19092}:19092
    volumes:
      - kafka:/var/lib/kafka/data
    # One property set here makes the image drop its whole default file, so this list is complete.
    environment:
      CLUSTER_ID: V2F5YmlsbExvY2FsS2Fmaw
      KAFKA_NODE_ID: '1'
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: NETWORK
      KAFKA_LISTENERS: NETWORK://:9092,HOST://:19092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: NETWORK://kafka:9092,HOST://127.0.0.1:${KAFKA_HOST_PORT:-19092}
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: NETWORK:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: 'false'
      KAFKA_DEFAULT_REPLICATION_FACTOR: '1'
      KAFKA_MIN_INSYNC_REPLICAS: '1'
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: '1'
      KAFKA_OFFSETS_TOPIC_NUM_PARTITIONS: '3'
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: '1'
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: '1'
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: '0'
      KAFKA_LOG_INDEX_SIZE_MAX_BYTES: '65536'
      KAFKA_LOG_CLEANER_DEDUPE_BUFFER_SIZE: '8388608'
      KAFKA_BROKER_SESSION_TIMEOUT_MS: '5000'
      KAFKA_BROKER_HEARTBEAT_INTERVAL_MS: '500'
    stop_grace_period: 30s
    healthcheck:
      test: /opt/kafka/bin/kafka-cluster.sh cluster-id --bootstrap-server kafka:9092
      interval: 10s
      timeout: 30s
      start_period: 120s

  postgres:
    <<: *lasting
    image: postgres:18
    command: postgres -c max_connections=400
    shm_size: 256mb
    ports:
      - 127.0.0.1:${POSTGRES_HOST_PORT:-15432}:5432
    volumes:
      - postgres:/var/lib/postgresql
    environment:
      POSTGRES_HOST_AUTH_METHOD: trust
    healthcheck:
      # Over TCP: while it sets up a new volume, the image runs a server on its socket only.
      test: pg_isready --host 127.0.0.1 --username postgres
      interval: 2s
      start_period: 60s

  # Runs on every start, unlike the image's init scripts, so a later service gets its database too.
  create-databases:
    image: postgres:18
    entrypoint: psql --no-psqlrc --set ON_ERROR_STOP=1 --file /create-databases.sql
    volumes:
      - ./create-databases.sql:/create-databases.sql:ro
    environment:
      PGHOST: postgres
      PGUSER: postgres
      DATABASES: 'transports,telemetry,eta'
    depends_on:
      postgres:
        condition: service_healthy

  transports:
    <<: *app
    image: waybill/transports
    pull_policy: build
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args:
        APP: transports
    environment:
      HOST: 0.0.0.0
      PORT: '4001'
      AUTH_MODE: ${AUTH_MODE:-open}
      DATABASE_URL: postgres://transports_service@postgres:5432/transports
      KAFKA_BROKERS: kafka:9092
      KAFKA_CREATE_EXTERNAL_TOPICS: 'true'
      SCHEMA_REGISTRY_URL: http://schema-registry:8081
    depends_on:
      kafka:
        condition: service_healthy
      create-databases:
        condition: service_completed_successfully

  telemetry:
    <<: *app
    image: waybill/telemetry
    pull_policy: build
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args:
        APP: telemetry
    environment:
      HOST: 0.0.0.0
      PORT: '4002'
      AUTH_MODE: ${AUTH_MODE:-open}
      DATABASE_URL: postgres://telemetry_service@postgres:5432/telemetry
      KAFKA_BROKERS: kafka:9092
      KAFKA_CREATE_EXTERNAL_TOPICS: 'true'
      SCHEMA_REGISTRY_URL: http://schema-registry:8081
    depends_on:
      kafka:
        condition: service_healthy
      create-databases:
        condition: service_completed_successfully

  eta:
    <<: *app
    image: waybill/eta
    pull_policy: build
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args:
        APP: eta
    environment:
      HOST: 0.0.0.0
      PORT: '4003'
      AUTH_MODE: ${AUTH_MODE:-open}
      DATABASE_URL: postgres://eta_service@postgres:5432/eta
      KAFKA_BROKERS: kafka:9092
      KAFKA_CREATE_EXTERNAL_TOPICS: 'true'
      SCHEMA_REGISTRY_URL: http://schema-registry:8081
    depends_on:
      kafka:
        condition: service_healthy
      create-databases:
        condition: service_completed_successfully

  gateway:
    <<: *app
    image: waybill/gateway
    pull_policy: build
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args:
        APP: gateway
    environment:
      HOST: 0.0.0.0
      PORT: '4000'
      AUTH_MODE: ${AUTH_MODE:-open}
      TRANSPORTS_URL: http://transports:4001
      TELEMETRY_URL: http://telemetry:4002
      ETA_URL: http://eta:4003
    ports:
      - 127.0.0.1:${GATEWAY_HOST_PORT:-4000}:4000
    depends_on:
      transports:
        condition: service_healthy
      telemetry:
        condition: service_healthy
      eta:
        condition: service_healthy

  kafka-ui:
    <<: *lasting
    profiles: [kafka-ui]
    image: ghcr.io/kafbat/kafka-ui:v1.5.0
    ports:
      - 127.0.0.1:${KAFKA_UI_HOST_PORT:-18080}:8080
    environment:
      KAFKA_CLUSTERS_0_NAME: local
      KAFKA_CLUSTERS_0_BOOTSTRAPSERVERS: kafka:9092
    depends_on:
      kafka:
        condition: service_healthy

  schema-registry:
    <<: *lasting
    profiles: [schema-registry]
    image: confluentinc/cp-schema-registry:8.3.0
    ports:
      - 127.0.0.1:${SCHEMA_REGISTRY_HOST_PORT:-18081}:8081
    environment:
      SCHEMA_REGISTRY_HOST_NAME: schema-registry
      SCHEMA_REGISTRY_LISTENERS: http://0.0.0.0:8081
      SCHEMA_REGISTRY_KAFKASTORE_BOOTSTRAP_SERVERS: kafka:9092
      SCHEMA_REGISTRY_KAFKASTORE_TOPIC_REPLICATION_FACTOR: '1'
    depends_on:
      kafka:
        condition: service_healthy

  simulator:
    <<: *lasting
    profiles: [simulator]
    init: true
    build:
      context: ..
      dockerfile: docker/Dockerfile
      target: build
    user: '1000:1000'
    entrypoint: node --import @app/cli/register apps/simulator/src/main.ts
    command: --demo --url http://gateway:4000/graphql
    env_file: *env-files
    environment:
      KAFKA_BROKERS: kafka:9092
    depends_on:
      gateway:
        condition: service_healthy

volumes:
  kafka:
  postgres:
