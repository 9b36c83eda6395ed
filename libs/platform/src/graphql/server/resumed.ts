/** Tells a service that a subscription has had events from another instance. */
export const RESUMED_HEADER = 'x-waybill-resumed';
