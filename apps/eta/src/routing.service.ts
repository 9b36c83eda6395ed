import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { EtaSettings } from './eta.settings.js';
import { estimateLegs } from './geo.js';
import { fetchLegs } from './osrm.js';
import { Trip } from './trip.entity.js';
import { stopsAhead } from './trip.js';

export interface Route {
  transportId: string;
  /** When the vehicle was at the point where the route starts. */
  start: Date;
  /** Seconds of driving to each stop ahead, from the one before. */
  legs: number[];
}

@Injectable()
export class RoutingService {
  constructor(
    private readonly db: DataSource,
    private readonly settings: EtaSettings,
  ) {}

  /** The route from the last position through the stops ahead, if there are any. */
  async routeAhead(transportId: string, signal: AbortSignal): Promise<Route | undefined> {
    const trip = await this.db.manager.findOneByOrFail(Trip, { transportId });
    const ahead = stopsAhead(trip);
    if (!trip.lastPosition || ahead.length === 0) return undefined;

    const waypoints = [trip.lastPosition, ...ahead];
    const server = this.settings.ROUTING_URL;
    const legs = server ? await fetchLegs(server, waypoints, signal) : estimateLegs(waypoints);
    return { transportId, start: trip.lastPosition.recordedAt, legs };
  }
}
