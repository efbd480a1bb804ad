// The fields of a `Form`, which holds their values.
import { type ChangeEvent, type ComponentProps, type ReactNode, useId } from 'react';
import { useForm } from './form.tsx';

interface Labelled {
  /** The field's path in the request, such as `payload.model`. */
  name: string;
  label: string;
  hint?: ReactNode;
}

/** The error of a field or of a part of it, such as `labels[1]`, under the field's label. */
export function useError(name: string, label: string): string | undefined {
  const error = useForm().errors.find(({ field }) => field === name || field.startsWith(`${name}[`));
  return error?.message.startsWith(error.field) ? label + error.message.slice(error.field.length) : error?.message;
}

export const Note = ({ id, error, hint }: { id: string; error?: string; hint?: ReactNode }) =>
  (error || hint) && (
    <p id={id} role={error && 'alert'} data-tone={error ? 'bad' : 'plain'} className="toned">
      {error ?? hint}
    </p>
  );

interface ControlProps
  extends Pick<ComponentProps<'input'>, 'id' | 'name' | 'className' | 'aria-invalid' | 'aria-describedby'> {
  value: string;
  onChange: (event: ChangeEvent<{ value: string }>) => void;
}

function Field({ name, label, hint, control }: Labelled & { control: (props: ControlProps) => ReactNode }) {
  const id = useId();
  const { shown, edit } = useForm();
  const error = useError(name, label);
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {control({
        id,
        name,
        className: 'control',
        value: shown[name] ?? '',
        onChange: ({ target }) => edit({ [name]: target.value }),
        'aria-invalid': Boolean(error),
        'aria-describedby': error || hint ? `${id}-note` : undefined,
      })}
      <Note id={`${id}-note`} error={error} hint={hint} />
    </div>
  );
}

type TextProps = Labelled & ComponentProps<'input'> & { suggestions?: readonly string[] };

export function TextField({ name, label, hint, suggestions, ...rest }: TextProps) {
  const listId = useId();
  const control = (props: ControlProps) => (
    <>
      <input
        autoComplete="off"
        autoCapitalize="off"
        autoCorrect="off"
        list={suggestions && listId}
        {...props}
        {...rest}
      />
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

export function Select({
  name,
  label,
  hint,
  options,
  blank,
  words,
  ...rest
}: Labelled & Choices & ComponentProps<'select'>) {
  const control = (props: ControlProps) => (
    <select {...props} {...rest}>
      <Options options={options} blank={blank} words={words} chosen={props.value} />
    </select>
  );
  return <Field name={name} label={label} hint={hint} control={control} />;
}

/** Its value is `on` while it is ticked. Until somebody touches it, it follows `byDefault`. */
export function Checkbox({ name, label, hint, byDefault }: Labelled & { byDefault?: boolean }) {
  const noteId = useId();
  const { shown, edit } = useForm();
  const error = useError(name, label);
  const isTicked = shown[name] ? shown[name] === 'on' : Boolean(byDefault);
  const unticked = byDefault === undefined ? '' : 'off';
  const box = (
    <label className="checkbox">
      <input
        type="checkbox"
        name={name}
        checked={isTicked}
        aria-invalid={Boolean(error)}
        aria-describedby={error || hint ? noteId : undefined}
        onChange={() => edit({ [name]: isTicked ? unticked : 'on' })}
      />
      {label}
    </label>
  );
  return (
    <div className="checkbox-field">
      {box}
      <Note id={noteId} error={error} hint={hint} />
    </div>
  );
}

/** Any number of the options. Its value is those that are ticked, with commas. */
export function Checkboxes({ name, label, options, words }: Labelled & Choices) {
  const noteId = useId();
  const { shown, edit } = useForm();
  const error = useError(name, label);
  const ticked = shown[name]?.split(',') ?? [];
  const toggle = (option: string) =>
    edit({ [name]: options.filter((each) => ticked.includes(each) !== (each === option)).join(',') });
  return (
    <fieldset className="field" tabIndex={-1} aria-invalid={Boolean(error)} aria-describedby={error && noteId}>
      <legend>{label}</legend>
      <div className="fields">
        {options.map((option) => (
          <label key={option} className="checkbox">
            <input type="checkbox" name={name} checked={ticked.includes(option)} onChange={() => toggle(option)} />
            {words?.[option] ?? option}
          </label>
        ))}
      </div>
      <Note id={noteId} error={error} />
    </fieldset>
  );
}
