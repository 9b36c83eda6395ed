import { decompress as unzstd } from 'fzstd';
import kafkajs from 'kafkajs';
import snappy from 'kafkajs-snappy';
import RequestQueue from 'kafkajs/src/network/requestQueue/index.js';
import metadataResponse from 'kafkajs/src/protocol/requests/metadata/v6/response.js';
import lz4 from 'lz4js';

let patched = false;

/** Mends kafkajs 2.2.4, which is why that version is pinned. */
export function patchKafkajs(): void {
  if (patched) return;
  patched = true;

  // Left alone, every connection re-arms a 1 ms timer for ever, with nothing to check.
  const schedule = RequestQueue.prototype.scheduleCheckPendingRequests;
  RequestQueue.prototype.scheduleCheckPendingRequests = function (): void {
    if (this.pending.length > 0) schedule.call(this);
  };

  // One partition with no leader would fail the whole answer. It is listed with the leader -1.
  const { parse } = metadataResponse;
  metadataResponse.parse = async (metadata) => {
    const topicMetadata = metadata.topicMetadata.map((it) => ({ ...it, partitionMetadata: [] }));
    await parse({ topicMetadata });
    return metadata;
  };

  // Only gzip is built in, and a batch in any other codec would stop its consumer for good.
  const { CompressionCodecs, CompressionTypes } = kafkajs;
  CompressionCodecs[CompressionTypes.Snappy] = snappy;
  CompressionCodecs[CompressionTypes.LZ4] = readOnly(lz4.decompress);
  CompressionCodecs[CompressionTypes.ZSTD] = readOnly(unzstd);
}

function readOnly(decompress: (bytes: Uint8Array) => Uint8Array): () => object {
  return () => ({ decompress: (bytes: Buffer) => Buffer.from(decompress(bytes)) });
}
