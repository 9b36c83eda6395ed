export function databaseName(service: string): string {
  return service.replaceAll('-', '_');
}

/** Not the bare name, which on a shared server may be somebody's login. */
export function roleName(service: string): string {
  return `${databaseName(service)}_service`;
}

/** The variable that tells the gateway where a service is. */
export function urlVariable(service: string): string {
  return `${databaseName(service).toUpperCase()}_URL`;
}
