// What the console's two servers share: the gateway, and `waybill console`.
export { otherSite } from '../../auth/other-site.js';
export { CONSOLE_POLICY, consolePage } from './page.js';
export { OPS_ROUTES } from './routes.js';
