import { FILE_LIMITS } from '../protocol/file-rules.ts';
import type { FilePart, StoredFile, UploadedPart } from '../protocol/files.ts';
import { segment, type Transport } from './transport.ts';

// Node 20 has no Uint8Array.toBase64, and a browser no Buffer.
const toBase64 = (bytes: Uint8Array) => btoa(bytes.reduce((text, byte) => text + String.fromCharCode(byte), ''));

const partsPath = (jobId: string) => `/api/remote-jobs/${segment(jobId)}/parts`;

/** Every call can be repeated, and stores nothing twice. */
export function filesAt(transport: Transport) {
  async function send(path: string, name: string, content: Uint8Array, signal?: AbortSignal): Promise<StoredFile> {
    const parts: string[] = [];
    for (let start = 0; start < content.length; start += FILE_LIMITS.partBytes) {
      const body = { data: toBase64(content.subarray(start, start + FILE_LIMITS.partBytes)) };
      parts.push(
        (await transport.json<UploadedPart>('POST', path, { body, signal, repeatable: true, expect: 'id' })).id,
      );
    }
    return { name, bytes: content.length, parts };
  }

  return {
    /** Gives an entry for a payload's `attachments`. */
    upload: (name: string, content: Uint8Array) => send('/api/uploads', name, content),

    /** For the runner that has the job. */
    uploadArtifact: (jobId: string, name: string, content: Uint8Array, signal?: AbortSignal) =>
      send(partsPath(jobId), name, content, signal),

    /** `file` is one of the job's `artifacts`, or of its payload's `attachments`. */
    async download(jobId: string, file: StoredFile, signal?: AbortSignal): Promise<Uint8Array<ArrayBuffer>> {
      const content = new Uint8Array(file.bytes);
      let filled = 0;
      for (const part of file.parts) {
        const path = `${partsPath(jobId)}/${segment(part)}`;
        const text = atob((await transport.json<FilePart>('GET', path, { signal, expect: 'data' })).data);
        for (let at = 0; at < text.length; at++) content[filled++] = text.charCodeAt(at);
      }
      if (filled !== file.bytes) throw new Error(`${file.name} should have ${file.bytes} bytes, and has ${filled}.`);
      return content;
    },
  };
}
