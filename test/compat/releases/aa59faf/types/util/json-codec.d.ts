import { z } from 'zod';
export declare const MAX_PAYLOAD_BYTES = 1000000;
export declare class JsonCodec<T> {
    private readonly subject;
    private readonly schema;
    constructor(subject: string, schema: z.ZodType<T>);
    encode(value: T): string;
    decode(text: string): T;
    private unwrap;
    private invalid;
    private readonly refuseNonJson;
}
