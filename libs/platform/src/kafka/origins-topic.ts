import { ORIGINS } from '../jobs/job.js';

/** Holds no messages. Its partitions are the origins, and a service's group shares them out. */
export const ORIGINS_TOPIC = { name: 'job-origins', partitions: ORIGINS };
