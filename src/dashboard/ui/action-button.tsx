import { useMutation } from '@tanstack/react-query';
import { type ComponentProps, useState } from 'react';
import { type CreateOptions, randomKey } from '../../client/jobs.ts';
import { Button } from './button.tsx';
import { tapGuard } from './tap-guard.ts';
import { toast } from './toasts.tsx';

interface Props extends Omit<ComponentProps<typeof Button>, 'onClick'> {
  /** What it throws is shown. Its key stays the same until it has worked, since a lost answer looks like a failure. */
  action: (once: Required<CreateOptions>) => unknown;
}

/** For whatever changes something, or asks whether to. A plain `Button` only changes the view. */
export function ActionButton({ action, ...rest }: Props) {
  const [idempotencyKey, setKey] = useState(randomKey);
  const { mutate, isPending } = useMutation({
    mutationFn: async () => action({ idempotencyKey }),
    onSuccess: () => setKey(randomKey()),
    onError: (error) => toast(error.message, 'bad'),
  });
  return <Button {...rest} {...tapGuard} aria-busy={isPending} onClick={() => isPending || mutate()} />;
}
