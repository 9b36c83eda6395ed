export type Variables = Readonly<Record<string, string | undefined>>;
export declare class Environment {
    readonly values: Variables;
    constructor(variables: Variables);
}
