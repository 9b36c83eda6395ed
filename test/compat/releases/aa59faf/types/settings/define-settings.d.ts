import { z } from 'zod';
import { type Duration } from '../util/duration.js';
import { Environment } from './environment.js';
export declare class SettingsError extends Error {
    readonly problems: string[];
    readonly name = "SettingsError";
    constructor(problems: string[]);
}
export type SettingsClass<Values> = new (environment: Environment) => Readonly<Values>;
export declare abstract class Settings {
}
export declare function defineSettings<Shape extends z.ZodRawShape>(shape: Shape, check?: (values: z.output<z.ZodObject<Shape>>) => string[]): SettingsClass<z.output<z.ZodObject<Shape>>>;
export declare function duration(fallback: Duration): z.ZodType<number, string | undefined>;
export declare function count(fallback: number): z.ZodType<number>;
