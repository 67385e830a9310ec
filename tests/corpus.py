"""A small labelled corpus, put together at random from model-written phrases.

`make_items(600)` trains in about a second and is enough for verdicts of both kinds.
"""

import json
import random
from pathlib import Path

from factsieve.types import Item

PHRASES = {
    "en": {
        "fake": (
            "SHOCKING:|Wake up!|They lied to you:|Secret exposed:|You won't believe it:|Banned video:",
            "insiders admit|a whistleblower proves|leaked files reveal|elites are hiding|my cousin swears",
            "a miracle cure|a poison plot|mind control|a giant hoax|a cover-up|deadly microchips",
            "Share before they delete it!|The media is silent!|Tell everyone now!|Do your own research!",
        ),
        "real": (
            "On Monday,|In a statement,|According to records,|After a review,|This quarter,|At a briefing,",
            "officials reported|the council approved|auditors confirmed|the agency published|staff outlined",
            "a modest increase|a revised budget|new guidelines|a pilot scheme|routine repairs|survey results",
            "A report is due in May.|The figures are provisional.|Hearings resume soon.|Details are online.",
        ),
        "shared": (
            "at the|near the|around the|inside the|behind the|beside the",
            "old|new|northern|southern|eastern|western|central|local|public|private|small|large",
            "school|harbour|clinic|market|bridge|library|station|farm|museum|factory|airport|stadium",
            "in Ashford|in Brindle|in Calder|in Dunmore|in Elmstead|in Farrow|in Glenby|in Harlow",
            "last week.|this spring.|since June.|for months.|once again.|after the storm.|this year.",
        ),
    },
    "zh": {
        "fake": (
            "震惊！|紧急扩散！|速看！|惊天秘密！|千万小心！|刚刚曝光！",
            "内部人士爆料|朋友亲眼看到|神秘专家透露|网传视频证明|邻居偷偷告诉我",
            "有人下毒|神药包治百病|藏着巨大阴谋|吃了就会致癌|真相被掩盖|出现了怪物",
            "赶紧转发！|删前快看！|告诉家人！|不转后悔！",
        ),
        "real": (
            "据通报，|周一，|记者获悉，|经核实，|会议指出，|公告显示，",
            "有关部门表示|市政府宣布|统计局介绍|工作人员确认|研究团队报告",
            "完成例行检修|客流小幅增长|启动试点项目|调整开放时间|通过年度验收|新增服务窗口",
            "详情见官网。|下月正式实施。|数据仍在汇总。|后续将再公布。",
        ),
        "shared": (
            "上周|今年春天|六月以来|最近几个月|昨天上午|暴雨过后",
            "青川县|白河镇|临江区|云山市|石桥乡|东湖区|南岭县|长宁镇",
            "北边的|南边的|新建的|老旧的|最大的|附近的|中心的|郊外的",
            "学校|港口|诊所|市场|大桥|图书馆|车站|农场|博物馆|工厂|机场|体育馆",
            "一带，|周围，|内部，|门口，|旁边，",
        ),
    },
}


def make_items(count: int = 600, *, seed: int = 0, language: str = "en", noise: float = 0.0) -> list[Item]:
    """Fake and real items in turn. A share `noise` of them is worded like the other class."""
    generator = random.Random(seed)
    phrases, gap = PHRASES[language], " " if language == "en" else ""
    items = []
    for number in range(count):
        label, other = ("fake", "real") if number % 2 else ("real", "fake")
        *opening, closing = phrases[other if generator.random() < noise else label]
        slots = [*opening, *phrases["shared"], closing]
        text = gap.join(generator.choice(slot.split("|")) for slot in slots)
        items.append(Item(id=f"{seed}-{number}", text=text, label=label))
    return items


def write_items(path: Path, items: list[Item]) -> Path:
    rows = (json.dumps(item.model_dump(mode="json", exclude_none=True)) for item in items)
    path.write_text("\n".join(rows) + "\n", encoding="utf-8")
    return path
