declare module 'snappyjs' {
  const snappy: { uncompress: (block: Uint8Array) => Uint8Array };
  export default snappy;
}

declare module 'kafkajs/src/network/requestQueue/index.js' {
  export default class RequestQueue {
    pending: unknown[];
    scheduleCheckPendingRequests: (this: RequestQueue) => void;
  }
}
