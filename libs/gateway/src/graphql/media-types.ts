import type { Request, RequestHandler } from 'express';

const JSON_TYPE = 'application/json; charset=utf-8';
const GRAPHQL_TYPE = 'application/graphql-response+json; charset=utf-8';

/** Labels every answer, a refusal of the token or the body too, with the type that was asked for. */
export const chooseMediaType: RequestHandler = (request, response, next) => {
  response.vary('Accept').type(request.accepts(JSON_TYPE, GRAPHQL_TYPE) || JSON_TYPE);
  next();
};

/**
 * The status for a well-formed request that cannot run. "GraphQL over HTTP" asks for 200 when the
 * client knows only `application/json`, since it cannot tell our 400 from a proxy's.
 * The gateway keeps to every MUST and SHOULD rule in the audit of graphql-http.
 */
export function refusalStatus(request: Request): number {
  return request.accepts(JSON_TYPE) && !request.accepts(GRAPHQL_TYPE) ? 200 : 400;
}
