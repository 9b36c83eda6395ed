/** What serves this page and passes its calls on: the gateway, or `waybill console`. */
export const SERVER = globalThis.document?.documentElement.dataset.server ?? 'gateway';
