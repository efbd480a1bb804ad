// The fake Claude's open input: the prompt, later messages, and replies to its control requests.
import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { createInterface } from 'node:readline';

const print = (event) => console.log(JSON.stringify(event));

export function claudeWire() {
  const lines = createInterface({ input: process.stdin });
  const events = new EventEmitter();
  const queued = [];
  lines.on('line', (line) => {
    const event = JSON.parse(line);
    if (event.type === 'control_response') events.emit(event.response.request_id, event.response.response);
    else if (!events.emit('prompt', event.message.content)) queued.push(event);
  });
  return {
    prompt: once(events, 'prompt').then(([prompt]) => prompt),
    closed: once(lines, 'close'),
    takeMessages: () =>
      queued.splice(0).map((event) => {
        print({ ...event, isReplay: true });
        return event.message.content;
      }),
    async ask(tool_name, input, tool_use_id) {
      const request_id = randomUUID();
      print({
        type: 'control_request',
        request_id,
        request: { subtype: 'can_use_tool', tool_name, input, tool_use_id },
      });
      const [response] = await once(events, request_id);
      return response;
    },
  };
}
