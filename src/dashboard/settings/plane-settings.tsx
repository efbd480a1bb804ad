import { AGENT_BACKENDS, AGENT_CLIS } from '../../protocol/backends.ts';
import type { Settings } from '../../protocol/plane-settings.ts';
import { usualModels } from '../jobs/usual-models.ts';
import { Select, TextField } from '../ui/field.tsx';
import { SettingsCard } from './settings-card.tsx';

function BudgetFields({ name, per, settings }: { name: 'jobBudget' | 'dayBudget'; per: string; settings: Settings }) {
  const { costUsd, tokens } = settings[name] ?? {};
  return (
    <div className="fields">
      <TextField
        name={`${name}.costUsd`}
        label={`Dollars a ${per}`}
        placeholder="No cap"
        inputMode="decimal"
        defaultValue={costUsd}
      />
      <TextField name={`${name}.tokens`} label={`Tokens a ${per}`} placeholder="No cap" defaultValue={tokens} />
    </div>
  );
}

export function PlaneSettings({ settings }: { settings: Settings }) {
  const { defaultBackend, models, jobBudget, dayBudget, timeZone, reservePercent, logDays, recordDays } = settings;
  return (
    <>
      <SettingsCard title="Agents" saved={[defaultBackend, models]}>
        <Select
          name="defaultBackend"
          label="Default backend"
          blank="Automatic"
          options={AGENT_BACKENDS}
          defaultValue={defaultBackend}
        />
        <div className="fields">
          {AGENT_BACKENDS.map((backend) => (
            <TextField
              key={backend}
              name={`models.${backend}`}
              label={`${AGENT_CLIS[backend].title} model`}
              placeholder="By job type"
              suggestions={usualModels([backend])}
              defaultValue={models?.[backend]}
            />
          ))}
        </div>
      </SettingsCard>
      <SettingsCard title="Budgets" saved={[jobBudget, dayBudget, timeZone, reservePercent]}>
        <BudgetFields name="jobBudget" per="job" settings={settings} />
        <BudgetFields name="dayBudget" per="day" settings={settings} />
        <div className="fields">
          <TextField
            name="timeZone"
            label="Time zone"
            placeholder="UTC"
            hint="Where a day begins."
            suggestions={Intl.supportedValuesOf('timeZone')}
            defaultValue={timeZone}
          />
          <TextField
            name="reservePercent"
            label="Reserve"
            placeholder="None"
            inputMode="numeric"
            hint="The percent of a quota left for you."
            defaultValue={reservePercent}
          />
        </div>
      </SettingsCard>
      <SettingsCard title="Retention" saved={[logDays, recordDays]}>
        <div className="fields">
          <TextField
            name="logDays"
            label="Days to keep logs"
            placeholder="30"
            hint="0 keeps them for ever."
            defaultValue={logDays}
          />
          <TextField name="recordDays" label="Days to keep records" placeholder="For ever" defaultValue={recordDays} />
        </div>
      </SettingsCard>
    </>
  );
}
