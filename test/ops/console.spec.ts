// One file to the runner, so that they share a service, a gateway and a browser.
import './console/actions.js';
import './console/history.js';
import './console/sets.js';
import './console/views.js';
import './console/access.js';
