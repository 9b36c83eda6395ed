export type Duration = `${number}${'ms' | 's' | 'm' | 'h' | 'd'}`;
export declare function isDuration(text: string): text is Duration;
export declare function toMillis(duration: Duration): number;
export type Delay = Duration | number;
export declare function delayMillis(delay: Delay): number;
export declare function formatMillis(millis: number): string;
