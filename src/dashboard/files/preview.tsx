// A file's content is untrusted. It is shown as text or in an <img>, where an SVG runs nothing, and its address is
// never one of this origin that a browser would open as a page.
import { useQuery } from '@tanstack/react-query';
import type { StoredFile } from '../../protocol/files.ts';
import { client } from '../plane/client.ts';
import { Markdown } from '../ui/markdown.tsx';
import { Loaded } from '../ui/states.tsx';

const SHOWN_BYTES = 100_000;
const PICTURE_TYPES = new Map(
  Object.entries({ png: 'png', jpg: 'jpeg', jpeg: 'jpeg', gif: 'gif', webp: 'webp', avif: 'avif', svg: 'svg+xml' }),
);

export const pictureType = (name: string) => PICTURE_TYPES.get(name.toLowerCase().split('.').at(-1) ?? '');

const dataUrlOf = (blob: Blob) =>
  new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });

async function load(jobId: string, file: StoredFile): Promise<{ picture?: string; text?: string }> {
  const content = await client.files.download(jobId, file);
  const type = pictureType(file.name);
  if (type) return { picture: await dataUrlOf(new Blob([content], { type: `image/${type}` })) };
  const start = content.subarray(0, SHOWN_BYTES);
  return start.includes(0) ? {} : { text: new TextDecoder().decode(start) };
}

export function Preview({ jobId, file }: { jobId: string; file: StoredFile }) {
  const query = useQuery({
    queryKey: ['file', jobId, file],
    queryFn: () => load(jobId, file),
    staleTime: 'static',
  });
  return (
    <Loaded query={query}>
      {({ picture, text }) => {
        if (picture) return <img src={picture} alt={file.name} />;
        if (!text) return <p>{file.bytes > 0 ? 'This is neither a picture nor text. Download it.' : 'It is empty.'}</p>;
        return (
          // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
          <div className="file-text" tabIndex={0}>
            {/\.md$/i.test(file.name) ? <Markdown text={text} /> : <pre>{text}</pre>}
            {file.bytes > SHOWN_BYTES && <p>Download it for the rest.</p>}
          </div>
        );
      }}
    </Loaded>
  );
}
