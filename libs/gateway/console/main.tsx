import { render } from 'preact';
import 'uplot/dist/uPlot.min.css';
import { App } from './app.js';
import './styles/base.css';
import './styles/page.css';
import './styles/overview.css';
import './styles/jobs.css';
import './styles/history.css';

render(<App />, document.body);
