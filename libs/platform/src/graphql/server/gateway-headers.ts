/** Tells a service the gateway's `cost` limit, which only the service can count exactly. */
export const MAX_COST_HEADER = 'x-waybill-max-cost';

/** Tells a service that a subscription has had events from another instance. */
export const RESUMED_HEADER = 'x-waybill-resumed';
