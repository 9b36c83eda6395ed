import { z } from 'zod';
export declare const isoDate: z.ZodCodec<z.ZodString, z.ZodDate>;
