"""Run with `streamlit run app.py`."""

from nmsviz.ui.main import main

main()
