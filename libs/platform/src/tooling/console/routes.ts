/** What is passed on from `/console/api/<service>/` to a service's `/ops/`. */
export const OPS_ROUTES = {
  reads: ['overview', 'status', 'group', 'job', 'long-jobs', 'processes', 'timing'],
  /** Reads that are sent as a POST. */
  searches: [
    'search',
    'sets',
    'sets/jobs',
    'sets/listing',
    'group/jobs',
    'history',
    'history/links',
    'history/failures',
    'history/value',
    'backfill',
    'catch-up',
  ],
  /** These may take long, and must not be sent twice. */
  actions: [
    'actions/retry',
    'actions/skip',
    'actions/replay',
    'actions/discard',
    'pause',
    'resume',
    'reconsume',
    'backfill/start',
    'backfill/stop',
    'erase',
    'profile',
  ],
};
