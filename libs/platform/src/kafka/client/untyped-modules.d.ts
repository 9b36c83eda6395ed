declare module 'kafkajs-snappy' {
  export default function codec(): object;
}

declare module 'kafkajs/src/network/requestQueue/index.js' {
  export default class RequestQueue {
    pending: unknown[];
    scheduleCheckPendingRequests: (this: RequestQueue) => void;
  }
}

declare module 'kafkajs/src/protocol/requests/metadata/v6/response.js' {
  interface Metadata {
    topicMetadata: { partitionMetadata: unknown[] }[];
  }
  const response: { parse: (metadata: Metadata) => Promise<Metadata> };
  export default response;
}
