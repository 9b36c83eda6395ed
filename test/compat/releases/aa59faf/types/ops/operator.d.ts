import { DataSource } from 'typeorm';
import { Hints } from '../jobs/enqueue/hints.js';
import { DueJobs } from '../jobs/upkeep/due-jobs.js';
import { Inbox } from '../kafka/inbox/inbox.js';
import type { ActionResult, Selection } from './api/index.js';
export declare class Operator {
    private readonly dataSource;
    private readonly hints;
    private readonly dueJobs;
    private readonly inbox;
    private readonly logger;
    constructor(dataSource: DataSource, hints: Hints, dueJobs: DueJobs, inbox: Inbox);
    retry(selection: Selection, caller: string): Promise<ActionResult>;
    skip(selection: Selection, caller: string): Promise<ActionResult>;
    replay(selection: Selection, caller: string): Promise<ActionResult>;
    private replayPage;
    private readmit;
    private announce;
    private logged;
}
