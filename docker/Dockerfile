# The image of any one app. From the repository's root:
#   docker build --file docker/Dockerfile --build-arg APP=gateway .
# A workspace gets tools/new/files/docker/Dockerfile.template, since its packages come built.
ARG NODE_IMAGE=node:24-slim

# Files keep the modes of the checkout, which under umask 077 would hide them from the image's user.
FROM ${NODE_IMAGE} AS source
WORKDIR /app
COPY . .
RUN chmod -R a+rX .

# All that an install reads, so that a change to the source installs nothing again.
FROM ${NODE_IMAGE} AS packages
WORKDIR /app
COPY --from=source /app/package.json /app/package-lock.json /app/.npmrc ./
COPY --from=source /app/libs/platform/package.json libs/platform/
COPY --from=source /app/libs/gateway/package.json libs/gateway/
COPY --from=source /app/libs/cli/package.json libs/cli/

FROM packages AS production-packages
# --omit=dev alone keeps a development dependency that is another package's optional peer.
RUN npm pkg delete scripts devDependencies \
  && npm ci --omit=dev --include-workspace-root --workspace libs/platform --workspace libs/gateway

# Builds the packages and every app, so that all the images share this stage.
FROM packages AS build
RUN npm ci --include=dev --ignore-scripts
COPY --from=source /app ./
RUN npm run build \
  && mkdir /shared \
  && cp -r --parents package.json services.json libs/platform/dist libs/gateway/dist /shared \
  && find apps -maxdepth 2 -name '*.graphql' -exec cp --parents {} /shared \;

FROM ${NODE_IMAGE} AS app
WORKDIR /app
COPY --from=production-packages /app/node_modules node_modules
# node_modules/@app links to these two.
COPY --from=production-packages /app/libs/platform libs/platform
COPY --from=production-packages /app/libs/gateway libs/gateway
# Their builds, and the list of services and their schemas, from which the gateway composes its API.
COPY --from=build /shared ./
ARG APP
RUN test -n "${APP}" || { echo 'Name the app: --build-arg APP=<name>' >&2; exit 1; }
COPY --from=build /app/dist/apps/${APP} dist
ENV NODE_ENV=production HOST=0.0.0.0
# The image's `node` user, by number, which is how Kubernetes can tell that it is not root.
USER 1000:1000
# With no shell and no npm in between, SIGTERM reaches Node. The last three flags keep the heap small.
CMD ["node", "--enable-source-maps", "--max-semi-space-size=16", "--heap-growing-percent=50", "--no-allocation-site-pretenuring", "dist/main.js"]
