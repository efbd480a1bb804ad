import './button.css';
import type { LucideIcon } from 'lucide-react';
import type { ComponentProps } from 'react';

interface Props extends ComponentProps<'button'> {
  look?: 'primary' | 'danger' | 'quiet';
  icon?: LucideIcon;
}

export function Button({ look, icon: Icon, children, ...rest }: Props) {
  return (
    <button type="button" className="button" data-look={look} title={rest['aria-label']} {...rest}>
      {Icon && <Icon />}
      {children}
    </button>
  );
}
