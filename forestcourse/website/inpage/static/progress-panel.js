// The front page's account of the reader's progress.

import { QUIET_BUTTON, button, element, outOf, row } from "./elements.js";
import { quizKey, readKey, scoreKey } from "./records.js";
import { isAvailable, load, namesUnder, onChangeElsewhere, save } from "./storage.js";

const KEPT = "Kept in this browser alone, and sent nowhere.";
const NOT_KEPT = "This browser refuses to store anything, so it cannot keep your progress.";
const FORGET = "Forget the lessons read, the quiz answers and the points? Your code is kept.";

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

export function showProgress(course) {
  const panel = document.querySelector(".course-progress");
  const list = element("div");
  const details = element("details", {}, element("summary", {}, "Page by page"), list);
  const meters = element("div", { class: "course-meters" });
  const next = element("span");
  const forget = button("Clear my progress", () => confirm(FORGET) && clear(), QUIET_BUTTON);

  function draw() {
    const lessons = course.lessons.map(lessonProgress);
    const assignments = course.assignments.map(assignmentProgress);
    meters.replaceChildren(...totals(lessons, assignments));
    list.replaceChildren(pageList(lessons.map(lessonLine)), pageList(assignments.map(scoreLine)));
    next.replaceChildren(...nextLesson(lessons));
    forget.hidden = !progressKeys().length;
  }
  function clear() {
    for (const key of progressKeys()) save(key, null);
    draw();
  }

  const where = element("span", { class: "course-aside" }, isAvailable() ? KEPT : NOT_KEPT);
  const title = element("p", {}, element("strong", {}, "Your progress. "), next);
  panel.append(title, meters, details, row(where, forget));
  panel.hidden = false;
  draw();
  onChangeElsewhere(draw);
}

function progressKeys() {
  return ["read/", "quiz/", "score/"].flatMap((kind) => namesUnder(kind).map((at) => kind + at));
}

function lessonProgress(lesson) {
  const answers = lesson.quizzes.map((quiz) => load(quizKey(quiz)));
  return {
    ...lesson,
    isRead: load(readKey(lesson.page)) === true,
    solved: answers.filter((answer) => answer?.solved).length,
    rightFirstTime: answers.filter((answer) => answer?.rightFirstTime).length,
  };
}

function assignmentProgress(assignment) {
  const tasks = Object.entries(assignment.tasks);
  const score = ([task, points]) => Math.min(load(scoreKey(assignment.name, task)) ?? 0, points);
  return { ...assignment, score: sum(tasks.map(score)), points: sum(tasks.map(([, all]) => all)) };
}

function totals(lessons, assignments) {
  const add = (pages, count) => sum(pages.map(count));
  const all = [
    ["Lessons read", add(lessons, (one) => Number(one.isRead)), lessons.length],
    ["Quizzes solved", add(lessons, (one) => one.solved), add(lessons, (one) => one.quizzes.length)],
    ["Points", add(assignments, (one) => one.score), add(assignments, (one) => one.points)],
  ];
  return all.filter(([, , most]) => most > 0).map(meter);
}

function meter([label, value, max]) {
  const bar = element("progress", { value, max, "aria-label": label });
  return element("div", {}, `${label} `, element("strong", {}, outOf(value, max)), bar);
}

/** The first unread lesson after the furthest one read. */
function nextLesson(lessons) {
  const furthest = lessons.findLastIndex((lesson) => lesson.isRead);
  if (furthest < 0) return ["It fills in as you read, answer and solve."];
  const lesson = lessons[furthest + 1] ?? lessons.find((one) => !one.isRead);
  return lesson ? ["Next in the book: ", link(lesson)] : ["You have read every lesson."];
}

function lessonLine(lesson) {
  const facts = [lesson.isRead ? "✓ read" : "not read"];
  if (lesson.solved) {
    const quizzes = outOf(lesson.solved, lesson.quizzes.length);
    facts.push(`quizzes ${quizzes} (${lesson.rightFirstTime} at the first try)`);
  }
  return [link(lesson), facts.join(", ")];
}

function scoreLine(assignment) {
  return [link(assignment), `${outOf(assignment.score, assignment.points)} points`];
}

function pageList(lines) {
  const item = ([page, facts]) => element("li", {}, page, element("span", {}, facts));
  return element("ul", {}, ...lines.map(item));
}

function link({ address, title }) {
  return element("a", { href: address }, title);
}
