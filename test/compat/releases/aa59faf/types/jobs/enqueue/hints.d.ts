import { Notifications } from '../../database/notifications.js';
import type { Hint } from '../job.js';
export interface HintReceiver {
    hint(hint: Hint, changed: boolean): boolean;
    sweep(): void;
}
export declare class Hints {
    private readonly notifications;
    receiver: HintReceiver | undefined;
    private readonly unsent;
    private readonly sender;
    constructor(notifications: Notifications);
    announce(hints: Hint[], { changed }?: {
        changed?: boolean | undefined;
    }): void;
    private send;
    private receive;
}
