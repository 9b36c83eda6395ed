import { defineLoader, lastLoader } from '@app/platform/graphql';
import { z } from 'zod';
import { Position } from './position.entity.js';

export const lastPositions = lastLoader(Position, 'transportId', { orderBy: 'recordedAt' });

/** It reads all of a transport's points, and so gets slower as they grow. */
export const positionCounts = defineLoader(z.guid().toLowerCase(), async (db, transportIds) => {
  const rows = await db.query<{ id: string; count: number }[]>(
    `SELECT transport_id AS id, count(*)::integer FROM position
     WHERE transport_id = ANY($1) GROUP BY transport_id`,
    [transportIds],
  );
  return new Map(rows.map(({ id, count }) => [id, count]));
});
