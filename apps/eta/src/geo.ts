export interface Coordinates {
  lat: number;
  lon: number;
}

const EARTH_RADIUS_METRES = 6_371_000;
const ROAD_METRES_PER_DIRECT_METRE = 1.3;
const METRES_PER_SECOND = 70 / 3.6;

const radians = (degrees: number): number => (degrees * Math.PI) / 180;

/** The great-circle distance, by the haversine formula. */
export function metresBetween(from: Coordinates, to: Coordinates): number {
  const haversine =
    Math.sin(radians(to.lat - from.lat) / 2) ** 2 +
    Math.cos(radians(from.lat)) *
      Math.cos(radians(to.lat)) *
      Math.sin(radians(to.lon - from.lon) / 2) ** 2;
  // Rounding can take opposite points just past 1, where asin is NaN.
  return 2 * EARTH_RADIUS_METRES * Math.asin(Math.min(1, Math.sqrt(haversine)));
}

/** Seconds of driving from each waypoint to the next, guessed without a map. */
export function estimateLegs(waypoints: Coordinates[]): number[] {
  return waypoints.flatMap((from, index) => {
    const to = waypoints[index + 1];
    return to ? (metresBetween(from, to) * ROAD_METRES_PER_DIRECT_METRE) / METRES_PER_SECOND : [];
  });
}
