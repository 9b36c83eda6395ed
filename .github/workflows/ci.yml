name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        node: [20, 24]
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - name: Keep Kafka's jars
        uses: actions/cache@v4
        with:
          path: ~/.cache/waybill
          key: waybill-${{ hashFiles('libs/cli/src/stack/kafka-jars.ts') }}
      - run: bash .ci/run
      - name: Test the commands that build and start a workspace
        run: npm run test:tooling
      - name: Make workspaces from a Git URL and a tarball
        run: npm run test:package
      - name: Upgrade workspaces of an earlier release
        run: npm run test:upgrade

  contracts:
    # A first push has no commit before it, and a forced one may have removed it.
    if: ${{ !github.event.created && !github.event.forced }}
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
      - name: Check that topics and jobs stay compatible
        run: npm run waybill -- contracts check --against "$BASE"
        env:
          # A pull request is checked out as a merge, whose first parent is the branch that it joins.
          BASE: ${{ github.event_name == 'pull_request' && 'HEAD^' || github.event.before }}

  deployment:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
      - name: Get micromamba, with which the tests get Kubernetes' API server, Compose and Node
        uses: mamba-org/setup-micromamba@v2
      - name: Get the programs that build the images
        run: sudo apt-get update && sudo apt-get install --yes buildah mmdebstrap
      - name: Test the images, the Kubernetes files, the alerts, the dashboard and a rolling update
        # The test of the images mounts file systems and makes a network namespace.
        run: sudo env "PATH=$PATH" npm run test:deployment

  compose:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
      - name: Build the images and start the stack
        run: npm run docker:up
      - name: Run the simulator
        run: npm run simulate -- --transports 20 --seconds 20
      - name: Run it again from its own image, with two instances of each service
        run: |
          mapfile -t scales < <(jq --raw-output 'keys[] + "=2"' services.json)
          npm run docker:up -- --scale "${scales[@]}"
          docker compose --file docker/compose.yaml run --build --no-deps --rm simulator \
            --url http://gateway:4000/graphql --transports 20 --seconds 20
      - name: Show the logs
        if: failure()
        run: docker compose --file docker/compose.yaml logs --tail 200
      - if: always()
        run: npm run docker:down -- --volumes
