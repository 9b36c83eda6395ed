import type { PipeTransform } from '@nestjs/common';
import type { z } from 'zod';
export declare function validate(schema: z.ZodType): PipeTransform;
export declare function parseInput<T>(schema: z.ZodType<T>, value: unknown, name?: string): T;
