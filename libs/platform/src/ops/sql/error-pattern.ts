const UUID = '[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}';
// "HTTP 404" and "HTTP 503" are different troubles.
const NOT_A_STATUS = '(?<!(?:HTTP|status|code|answered|returned):? )';
const NUMBER = '[0-9]\\w*';
// With two digits, so that "cus_9s8Df7" is an id and "address2" is a name.
const ID = '[a-z_]+[0-9][a-z_]*[0-9]\\w*';

/** The SQL for an error less its ids, times and positions. Errors that share it are alike. */
export function patternOf(error: string): string {
  // Under one collation, since that decides what a letter is.
  const varying = `\\m(?:${UUID}|${NOT_A_STATUS}${NUMBER}|${ID})`;
  return `regexp_replace(${error} COLLATE "C", $re$${varying}$re$, '#', 'gi')`;
}
