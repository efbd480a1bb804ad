import { type ComponentProps, type ReactNode, use, useId } from 'react';
import { FieldErrors } from './form.tsx';

interface Labelled {
  /** The field's path in the request, such as `payload.model`. */
  name: string;
  label: string;
  hint?: ReactNode;
}

type ControlProps = Pick<ComponentProps<'input'>, 'id' | 'name' | 'className' | 'aria-invalid' | 'aria-describedby'>;

function Field({ name, label, hint, control }: Labelled & { control: (props: ControlProps) => ReactNode }) {
  const id = useId();
  const error = use(FieldErrors).find(({ field }) => field === name);
  const note = error ? label + error.message.slice(name.length) : hint;
  const described = note ? `${id}-note` : undefined;
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {control({ id, name, className: 'control', 'aria-invalid': Boolean(error), 'aria-describedby': described })}
      {note && (
        <p id={described} data-tone={error ? 'bad' : 'plain'} className="toned">
          {note}
        </p>
      )}
    </div>
  );
}

type TextProps = Labelled & ComponentProps<'input'> & { suggestions?: readonly string[] };

export function TextField({ name, label, hint, suggestions, ...rest }: TextProps) {
  const listId = useId();
  const control = (props: ControlProps) => (
    <>
      <input autoComplete="off" autoCapitalize="off" list={suggestions && listId} {...props} {...rest} />
      {suggestions && (
        <datalist id={listId}>
          {[...new Set(suggestions)].map((value) => (
            <option key={value} value={value} />
          ))}
        </datalist>
      )}
    </>
  );
  return <Field name={name} label={label} hint={hint} control={control} />;
}

export function TextArea({ name, label, hint, ...rest }: Labelled & ComponentProps<'textarea'>) {
  return (
    <Field name={name} label={label} hint={hint} control={(props) => <textarea rows={4} {...props} {...rest} />} />
  );
}

interface Choices {
  options: readonly string[];
  /** What choosing none of them is called. */
  blank?: string;
  /** What each option is called, where its value does not say enough. */
  words?: Record<string, string>;
}

/** What is `chosen` is offered even if it is not among the options, such as a runner that has been forgotten. */
export const Options = ({ options, blank, words, chosen }: Choices & { chosen?: string | null }) => (
  <>
    {blank && <option value="">{blank}</option>}
    {[...new Set(chosen ? [...options, chosen] : options)].map((option) => (
      <option key={option} value={option}>
        {words?.[option] ?? option}
      </option>
    ))}
  </>
);

type SelectProps = Labelled & Choices & ComponentProps<'select'> & { defaultValue?: string };

export function Select({ name, label, hint, options, blank, words, ...rest }: SelectProps) {
  const control = (props: ControlProps) => (
    <select {...props} {...rest}>
      <Options options={options} blank={blank} words={words} chosen={rest.defaultValue} />
    </select>
  );
  return <Field name={name} label={label} hint={hint} control={control} />;
}

export const Checkbox = ({ label, ...rest }: { label: string } & ComponentProps<'input'>) => (
  <label className="checkbox">
    <input type="checkbox" {...rest} />
    {label}
  </label>
);
