"""The demo shows what it promises."""

from app_user import using

from pinf_tui.datasets import demo


async def test_it_generates_analyses_and_predicts_without_a_key(session, monkeypatch):
    monkeypatch.setattr(demo, "NETWORKS", [demo.NETWORKS[0], demo.NETWORKS[-1]])
    async with using(session, is_demo=True) as user:
        await user.sees(*(demo.name_of(*each) for each in demo.NETWORKS), "social?", "alike", demo.BANNER[:30])
