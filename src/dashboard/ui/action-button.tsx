import { useMutation } from '@tanstack/react-query';
import type { ComponentProps } from 'react';
import { Button } from './button.tsx';
import { toast } from './toasts.tsx';

interface Props extends Omit<ComponentProps<typeof Button>, 'onClick'> {
  /** What it throws is shown. */
  action: () => unknown;
}

export function ActionButton({ action, ...rest }: Props) {
  const { mutate, isPending } = useMutation({
    mutationFn: async () => action(),
    onError: (error) => toast(error.message, 'bad'),
  });
  // Not `disabled`, which would take the keyboard's focus away.
  return <Button {...rest} aria-busy={isPending} onClick={() => isPending || mutate()} />;
}
