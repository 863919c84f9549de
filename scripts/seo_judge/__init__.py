"""SEO Judge: page tools, a computed scorecard, and a judge that holds an audit to both."""
