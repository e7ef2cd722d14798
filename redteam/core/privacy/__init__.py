"""The privacy checks' results and policy, as an audit and a run both report them."""
