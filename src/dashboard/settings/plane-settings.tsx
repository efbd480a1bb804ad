import { AGENT_BACKENDS, AGENT_CLIS } from '../../protocol/backends.ts';
import type { Settings } from '../../protocol/plane-settings.ts';
import { BackendSelect } from '../jobs/backend-select.tsx';
import { usualModels } from '../jobs/usual-models.ts';
import { Checkbox, TextField } from '../ui/field.tsx';
import { browserZone } from '../ui/format.ts';
import { SettingsCard } from './settings-card.tsx';

function BudgetFields({ name, per }: { name: 'jobBudget' | 'dayBudget'; per: string }) {
  return (
    <div className="fields">
      <TextField name={`${name}.costUsd`} label={`Dollars a ${per}`} placeholder="No cap" inputMode="decimal" />
      <TextField name={`${name}.tokens`} label={`Tokens a ${per}`} placeholder="No cap" />
    </div>
  );
}

export function PlaneSettings({ settings }: { settings: Settings }) {
  return (
    <>
      <SettingsCard title="Agents" settings={settings}>
        <BackendSelect name="defaultBackend" label="Default backend" blank="Automatic" />
        <div className="fields">
          {AGENT_BACKENDS.map((backend) => (
            <TextField
              key={backend}
              name={`models.${backend}`}
              label={`${AGENT_CLIS[backend].title} model`}
              placeholder="By job type"
              suggestions={usualModels([backend])}
            />
          ))}
        </div>
        <Checkbox name="ask" label="Let agents ask, unless a job says otherwise" />
        <p className="muted">These are for new jobs. A job that is already queued keeps its backend and model.</p>
      </SettingsCard>
      <SettingsCard title="Budgets" settings={settings}>
        <BudgetFields name="jobBudget" per="job" />
        <BudgetFields name="dayBudget" per="day" />
        <div className="fields">
          <TextField
            name="timeZone"
            label="Time zone"
            placeholder={settings.timeZone ? browserZone : 'UTC'}
            hint="Where a day begins."
            suggestions={Intl.supportedValuesOf('timeZone')}
          />
          <TextField
            name="reservePercent"
            label="Reserve"
            placeholder="None"
            inputMode="numeric"
            hint="The percent of a quota left for you."
          />
        </div>
      </SettingsCard>
      <SettingsCard title="Retention" settings={settings}>
        <div className="fields">
          <TextField name="logDays" label="Days to keep logs" placeholder="30" hint="0 keeps them for ever." />
          <TextField name="recordDays" label="Days to keep records" placeholder="For ever" />
        </div>
      </SettingsCard>
    </>
  );
}
