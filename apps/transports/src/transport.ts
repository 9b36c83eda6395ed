import { createHash } from 'node:crypto';
import { type ProgressMessage, TransportStatus } from '@app/contracts';
import type { PlanTransportInput, StopInput } from './plan-transport.input.js';
import type { Transport } from './transport.entity.js';

/** A name-based UUID (version 8): planning a reference again aims at the same row. */
export function transportIdOf(reference: string): string {
  const hex = createHash('sha256').update(reference).digest('hex');
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-8$3-8$4-$5');
}

type Plan = Pick<PlanTransportInput, 'vehicleId' | 'stops'>;

export function isSamePlan(a: Plan, b: Plan): boolean {
  const values = ({ name, lat, lon, plannedAt }: StopInput): unknown[] => [
    name,
    lat,
    lon,
    plannedAt,
  ];
  const text = (plan: Plan): string => JSON.stringify([plan.vehicleId, plan.stops.map(values)]);
  return text(a) === text(b);
}

/** In transit from the first arrival, and completed at the last. */
export function statusAfter({ stops }: ProgressMessage): Pick<Transport, 'status' | 'finishedAt'> {
  const finishedAt = stops.at(-1)?.arrivedAt ?? null;
  if (finishedAt) return { status: TransportStatus.COMPLETED, finishedAt };
  const hasStarted = stops.some((stop) => stop.arrivedAt);
  return { status: hasStarted ? TransportStatus.IN_TRANSIT : TransportStatus.PLANNED, finishedAt };
}
