import { useQuery } from '@tanstack/react-query';
import { CalendarClock, Plus } from 'lucide-react';
import { client } from '../plane/client.ts';
import { ActionButton } from '../ui/action-button.tsx';
import { showDialog } from '../ui/dialog.tsx';
import { Page } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { ScheduleCard } from './schedule-card.tsx';
import { ScheduleForm } from './schedule-form.tsx';

export default function SchedulesPage() {
  const query = useQuery({ queryKey: ['schedules'], queryFn: client.schedules.list });
  const add = (
    <ActionButton look="primary" icon={Plus} action={() => showDialog('New schedule', <ScheduleForm />)}>
      New schedule
    </ActionButton>
  );
  return (
    <Page title="Schedules" actions={add}>
      <Loaded query={query}>
        {(schedules) =>
          schedules.length > 0 ? (
            <div className="columns">
              {schedules.map((schedule) => (
                <ScheduleCard key={schedule.id} schedule={schedule} />
              ))}
            </div>
          ) : (
            <div className="card">
              <Empty icon={CalendarClock} title="No schedules yet">
                Choose New schedule for a job that should run every night, or at any other times.
              </Empty>
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}
