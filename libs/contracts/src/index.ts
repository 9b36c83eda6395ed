export { coordinates, inputTime, label, messageTime, vehicleId } from './fields.js';
export { Gps, type GpsMessage } from './gps.js';
export { type NoShowMessage, NoShows } from './no-shows.js';
export { type PositionMessage, Positions } from './positions.js';
export { Progress, type ProgressMessage, stopProgress } from './progress.js';
export {
  Overdue,
  STOP_RADIUS_METRES,
  TRANSPORT_STATUS_TYPE,
  type TransportMessage,
  Transports,
  TransportStatus,
} from './transports.js';
