export declare class AppIdentity {
    readonly name: string;
    readonly instanceId: string;
    constructor(name: string);
}
