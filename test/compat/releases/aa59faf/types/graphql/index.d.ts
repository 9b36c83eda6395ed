export { ApiError } from './api-error.js';
export { Changes } from './subscriptions/changes.js';
export { defineLoader, type Loader } from './loaders/loader.js';
export { lastLoader, listLoader, rowLoader } from './loaders/table-loaders.js';
export { Lookahead } from './lookahead/lookahead.js';
export { Connection, type Page, PageArgs, paginate } from './pagination.js';
export { RequestContext } from './request-context.js';
export { SubgraphModule } from './subgraph/subgraph.module.js';
export { validate } from './validate.js';
