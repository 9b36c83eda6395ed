import type { JobSummary, ListSize } from '@app/platform/ops/api';
import type { ComponentProps, JSX } from 'preact';
import { useRemembered } from '../data/entries.js';
import { useAnswer } from '../data/system.js';
import { count, size } from '../parts/format.js';
import { Age, Pending, Unanswered } from '../parts/parts.js';
import { JobTable } from './job-table.js';

interface Props extends Omit<ComponentProps<typeof JobTable>, 'jobs'> {
  /** Tells the list from the others in its view. */
  name: string;
  total: ListSize;
  perPage: number;
  /** The first page, if the view has read it already. */
  first?: JobSummary[];
  read: (offset: number) => Promise<JobSummary[]>;
}

/** A list of jobs of any length, a page at a time. */
export function PagedJobs({ name, total, perPage, first, read, ...table }: Props): JSX.Element {
  const [wanted, turnTo] = useRemembered(`offset ${table.service} ${name}`, 0);
  // The list may have shrunk under the page.
  const last = total.capped
    ? Infinity
    : Math.max(0, Math.ceil(total.length / perPage) - 1) * perPage;
  const offset = Math.min(wanted, last);
  return (
    <>
      {first && offset === 0 ? (
        <JobTable {...table} jobs={first} />
      ) : (
        <Page {...table} offset={offset} read={read} />
      )}
      {last > 0 && (
        <footer class="pages">
          <span class="muted">
            {count(offset + 1)} to {count(offset < last ? offset + perPage : total.length)} of{' '}
            {size(total.length, total.capped)}
          </span>
          <button disabled={offset === 0} onClick={() => turnTo(offset - perPage)}>
            Previous
          </button>
          <button disabled={offset === last} onClick={() => turnTo(offset + perPage)}>
            Next
          </button>
        </footer>
      )}
    </>
  );
}

type PageProps = Pick<Props, 'service' | 'describeBy' | 'withErrors' | 'read'> & { offset: number };

function Page({ offset, read, ...table }: PageProps): JSX.Element {
  const answer = useAnswer(table.service, () => read(offset), String(offset));
  const { known, service } = answer;
  return (
    <>
      <Unanswered answers={[answer]} />
      {/* In an outage, what holds the list has the age already. */}
      {!service.cutOff && <Age of={known} />}
      {!known && <Pending answer={answer} />}
      {known?.value.length === 0 && <p class="muted">No more jobs were found.</p>}
      {known && known.value.length > 0 && <JobTable {...table} jobs={known.value} />}
    </>
  );
}
