export declare function scopesOf(type: object, method: object): string[];
export declare function Scopes(...scopes: string[]): ClassDecorator & MethodDecorator;
export declare const CurrentCaller: (...dataOrPipes: unknown[]) => ParameterDecorator;
