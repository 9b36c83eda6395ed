export interface Finding {
  check: string;
  /** A warning leaves the exit code at 0. */
  status: 'ok' | 'warning' | 'failed';
  detail: string;
}

export const ok = (check: string, detail: string): Finding => ({ check, status: 'ok', detail });

export function warning(check: string, detail: string): Finding {
  return { check, status: 'warning', detail };
}

export function failed(check: string, detail: string): Finding {
  return { check, status: 'failed', detail };
}
